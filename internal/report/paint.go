package report

import "github.com/schedlint/schedlint/internal/result"

// Style is the parameter of a terminal's "select graphic rendition" sequence.
type Style string

// The styles. Frame is for places, and the lines around an excerpt.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Frame  Style = "1;34"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Cyan   Style = "1;36"
)

var levelStyles = map[result.Level]Style{result.Error: Red, result.Warning: Yellow, result.Note: Cyan}

// LevelStyle returns the style of a finding's level.
func LevelStyle(level result.Level) Style { return levelStyles[level] }

// Painter is true where colour is wanted.
type Painter bool

// Paint returns the text in a style, or as it is.
func (p Painter) Paint(style Style, text string) string {
	if !p || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
