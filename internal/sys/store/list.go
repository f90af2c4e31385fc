package store

import "slices"

// AppendKeeping adds an item to a record's list, and drops the oldest so that at most limit are left.
// It never writes into list, which an earlier copy of the record may share.
func AppendKeeping[T any](list []T, item T, limit int) []T {
	kept := list[max(0, len(list)-limit+1):]
	return append(slices.Clip(kept), item)
}
