package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// widthOf returns the terminal's width, else that of COLUMNS, else 80.
func widthOf(w io.Writer) int {
	if isTerminal(w) {
		if width, _, err := term.GetSize(int(w.(*os.File).Fd())); err == nil && width > 0 {
			return width
		}
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	return 80
}

// progressOn returns what keeps a count on the terminal's last line once a run
// has grown long, or nil if w is no terminal.
func progressOn(w io.Writer) func(done, total int) {
	if !isTerminal(w) {
		return nil
	}
	const eraseLine = "\r\x1b[K"
	next, shown := time.Now().Add(time.Second), false
	return func(done, total int) {
		if done == total && shown {
			fmt.Fprint(w, eraseLine)
		} else if done < total && time.Now().After(next) {
			fmt.Fprintf(w, "%sRendered %d of %d targets", eraseLine, done, total)
			next, shown = time.Now().Add(100*time.Millisecond), true
		}
	}
}
