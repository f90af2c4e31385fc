//go:build !unix

package plainfile

import "os"

func open(path string, flags int) (*os.File, error) { return os.OpenFile(path, flags, 0o600) }
