package page

import "encoding/json"

// table keeps each distinct value once, in the order in which they came. Its JSON is that list.
type table[T comparable] struct {
	values   []T
	position map[T]int
}

func (t *table[T]) index(value T) int { return t.indexAs(value, func(same T) T { return same }) }

// indexAs keeps what convert makes of a value that is new.
func (t *table[T]) indexAs(value T, convert func(T) T) int {
	at, known := t.position[value]
	if !known {
		if t.position == nil {
			t.position = map[T]int{}
		}
		at, t.position[value], t.values = len(t.values), len(t.values), append(t.values, convert(value))
	}
	return at
}

func (t *table[T]) MarshalJSON() ([]byte, error) { return json.Marshal(t.values) }
