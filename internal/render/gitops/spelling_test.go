package gitops

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/source"
)

func TestAddressesOfOneRepositoryAreAlike(t *testing.T) {
	for _, url := range []string{
		"https://git.example/us/fleet", "https://user:token@Git.example/Us/fleet.git/", "git@git.example:us/fleet.git", "ssh://git@git.example:2222/us/fleet",
	} {
		if got := normalURL(url); got != "git.example/us/fleet" {
			t.Errorf("%s gives %s", url, got)
		}
	}
}

func TestImageEntry(t *testing.T) {
	for text, want := range map[string]string{
		"app:2":                         "app app 2 ",
		"registry.example:5000/app":     "registry.example:5000/app registry.example:5000/app  ",
		"app=registry.example:5000/b:1": "app registry.example:5000/b 1 ",
		"app@sha256:ab":                 "app app  sha256:ab",
	} {
		entry := imageEntry(text)
		if got := fmt.Sprintf("%s %s %s %s", entry["name"], entry["newName"], entry["newTag"], entry["digest"]); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func FuzzPathsStayInTheirRepository(f *testing.F) {
	f.Add("@repo/apps/**", "@artifact/apps/", "./prod")
	f.Add("@repo/../x/", "@artifact/", "../../etc")
	f.Fuzz(func(t *testing.T, from, to, name string) {
		top, _ := copiedTop(from, to)
		_, folder, _ := strings.Cut(top, "/")
		if path := confined(confined("/repo", folder), name); !source.Within("/repo", path) {
			t.Errorf("%q leads to %s", name, path)
		}
	})
}
