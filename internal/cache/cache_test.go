package cache

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/source"
)

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	c := Open(t.TempDir()+"/private", source.Scope{})
	for age, key := range []string{"new", "old", "oldest, but used again"} {
		Put(c, []byte(key), nil, strings.Repeat("x", 10_000))
		if err := os.Chtimes(c.path([]byte(key)), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	Get[string](c, []byte("oldest, but used again"))
	c.Trim(25_000)
	for key, want := range map[string]bool{"new": true, "old": false, "oldest, but used again": true} {
		if _, kept := Get[string](c, []byte(key)); kept != want {
			t.Errorf("%s: kept is %v", key, kept)
		}
	}
	if info, err := os.Stat(c.folder); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the folder is not private: %v, %v", info.Mode(), err)
	}
}

func TestAnotherBuildSeesNothing(t *testing.T) {
	c := Open(t.TempDir(), source.Scope{})
	Put(c, []byte("key"), nil, "value")
	c.build = []byte("another")
	if value, ok := Get[string](c, []byte("key")); ok {
		t.Errorf("got %q", value)
	}
}
