// Package cache keeps results between runs. An entry holds while every file
// and folder that went into it is unchanged. Whatever goes wrong here costs
// only time, so nothing returns an error.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/source"
)

// Cache is a folder of entries. A nil Cache holds nothing.
type Cache struct {
	folder string
	build  []byte
	today  *source.Tree
	grew   atomic.Bool
}

// Open returns the cache in folder, checked against the files in scope.
func Open(folder string, scope source.Scope) *Cache {
	build, err := buildIdentity()
	if err != nil || folder == "" {
		return nil
	}
	return &Cache{folder: folder, build: build, today: source.NewRecordingTree(scope)}
}

// buildIdentity reads the head of this program's file, where the linker puts
// the build ID, a hash of everything that went into it.
func buildIdentity() ([]byte, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := sha256.New()
	_, err = io.CopyN(head, file, 32<<10)
	return head.Sum(nil), err
}

type entry[T any] struct {
	Accesses []source.Access
	Value    T
}

// Get returns what was put under key, if all that it depends on is unchanged.
func Get[T any](c *Cache, key []byte) (value T, ok bool) {
	if c == nil {
		return value, false
	}
	path := c.path(key)
	data, err := os.ReadFile(path)
	if err != nil || len(data) < crc32.Size {
		return value, false
	}
	body, checksum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	var stored entry[T]
	if crc32.ChecksumIEEE(body) != binary.BigEndian.Uint32(checksum) || gob.NewDecoder(bytes.NewReader(body)).Decode(&stored) != nil {
		return value, false
	}
	if slices.ContainsFunc(stored.Accesses, func(access source.Access) bool { return !c.today.Confirms(access) }) {
		return value, false
	}
	markUsed(path)
	return stored.Value, true
}

// Put stores a value that was computed from key and these accesses alone.
func Put[T any](c *Cache, key []byte, accesses []source.Access, value T) {
	if c == nil || os.MkdirAll(c.folder, 0o700) != nil {
		return
	}
	var body bytes.Buffer
	if gob.NewEncoder(&body).Encode(entry[T]{accesses, value}) != nil {
		return
	}
	// No sync: the checksum catches an entry that a crash cut short.
	file, err := os.CreateTemp(c.folder, "partial-")
	if err != nil {
		return
	}
	_, err = file.Write(binary.BigEndian.AppendUint32(body.Bytes(), crc32.ChecksumIEEE(body.Bytes())))
	if file.Close() != nil || err != nil || os.Rename(file.Name(), c.path(key)) != nil {
		_ = os.Remove(file.Name())
	}
	c.grew.Store(true)
}

func (c *Cache) path(key []byte) string {
	sum := sha256.Sum256(slices.Concat(c.build, key))
	return filepath.Join(c.folder, hex.EncodeToString(sum[:]))
}
