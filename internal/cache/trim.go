package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// MaxSize is the most that the cache holds after a run, in bytes.
const MaxSize = 256 << 20

// Trim removes the entries that were used longest ago, down to size bytes.
func (c *Cache) Trim(size int64) {
	if c == nil || !c.grew.Load() {
		return
	}
	listing, _ := os.ReadDir(c.folder)
	var entries []fs.FileInfo
	for _, item := range listing {
		if info, err := item.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range entries {
		if size -= info.Size(); size < 0 {
			_ = os.Remove(filepath.Join(c.folder, info.Name()))
		}
	}
}

func markUsed(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }
