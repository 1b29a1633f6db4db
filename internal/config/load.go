package config

import (
	"errors"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/source"
)

// Find returns the config in folder or above it, up to the tree's base, or "".
func Find(tree *source.Tree, folder string) string {
	for ; ; folder = filepath.Dir(folder) {
		if path := filepath.Join(folder, FileName); tree.Stat(path) != source.Missing {
			return path
		}
		if folder == tree.Base || folder == filepath.Dir(folder) {
			return ""
		}
	}
}

// Load reads and checks a config. An empty path gives the defaults.
func Load(tree *source.Tree, path string) (*Config, error) {
	config := &Config{folder: filepath.Dir(path)}
	if path == "" {
		return config, nil
	}
	documents, err := tree.ReadYAML(path)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return config, nil
	case len(documents) > 1:
		return nil, source.Errorf(documents[1].Span(documents[1].Root), "a config is one document, and this is a second")
	}
	config.document = documents[0]
	if err := config.document.DecodeStrict(config); err != nil {
		return nil, err
	}
	return config, errors.Join(config.check()...)
}

// ParametersJSON returns the policies' parameters as they read them.
func (c *Config) ParametersJSON() []byte {
	if len(c.Parameters) > 0 {
		field, _ := c.document.Find(source.Keys("parameters"))
		if encoded, err := (source.Document{Root: field.Value}).JSON(); err == nil {
			return encoded
		}
	}
	return []byte("{}")
}

// Abs returns the file that a path in the config names.
func (c *Config) Abs(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.folder, path)
}

// Span returns where a setting is written.
func (c *Config) Span(path source.Path, part source.Part) source.Span {
	if c.document.Root == nil {
		return source.Span{}
	}
	return c.document.Locate(path, part)
}

// Errorf returns an error at the value of a setting.
func (c *Config) Errorf(path source.Path, format string, args ...any) error {
	return source.Errorf(c.Span(path, source.Value), format, args...)
}
