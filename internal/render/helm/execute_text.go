package helm

import (
	"maps"
	"strings"
	texttemplate "text/template"
)

// ExecuteText runs another tool's Go template with Sprig's functions as a chart
// has them: fixed, and with no way to the environment or the network.
func ExecuteText(text string, data any, more texttemplate.FuncMap, options ...string) (string, error) {
	release := fixFunctions()
	defer release()
	functions := maps.Clone(sprigFunctions)
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	parsed, err := texttemplate.New("text").Funcs(functions).Funcs(more).Option(options...).Parse(text)
	if err != nil {
		return "", err
	}
	var output strings.Builder
	err = parsed.Execute(&output, data)
	return output.String(), err
}
