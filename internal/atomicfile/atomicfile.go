// Package atomicfile writes a file so that a full disk or a kill leaves either
// the old content or the new.
package atomicfile

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/moby/sys/atomicwriter"
)

// Write replaces the file at path and keeps its mode. It refuses a link to a
// file, which a stranger's commit could aim anywhere. A pipe or a terminal,
// such as /dev/stderr, is simply written to.
func Write(path string, data []byte) error {
	mode, write := fs.FileMode(0o644), atomicwriter.WriteFile
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0 {
			write = os.WriteFile
		}
	}
	if err := write(path, data, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
