package helm

import (
	"crypto/sha256"
	"sync"
)

// memo remembers what was made of a text, since one process renders many
// charts and they share subcharts. Results must not be changed.
type memo[T any] struct {
	mutex sync.Mutex
	known map[[sha256.Size]byte]T
	bytes int
}

// memoBytes bounds the text that a memo stands for.
const memoBytes = 16 << 20

func (m *memo[T]) get(text []byte, compute func() (T, error)) (T, error) {
	key := sha256.Sum256(text)
	m.mutex.Lock()
	result, known := m.known[key]
	m.mutex.Unlock()
	if known {
		return result, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.bytes += len(text); m.known == nil || m.bytes > memoBytes {
		m.known, m.bytes = map[[sha256.Size]byte]T{}, len(text)
	}
	m.known[key] = result
	return result, nil
}
