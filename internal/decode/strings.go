package decode

import "hash/maphash"

// recentStrings lets equal keys and values share one string. Most of those in a fleet repeat, such as "app" and "cpu".
type recentStrings [256]string

var stringSeed = maphash.MakeSeed()

func (r *recentStrings) of(text []byte) string {
	slot := &r[maphash.Bytes(stringSeed, text)%uint64(len(r))]
	if *slot != string(text) {
		*slot = string(text)
	}
	return *slot
}
