package runner

import "marchas/internal/auto"

func grantable(*auto.Run, string) error { return nil }
func harmless(*auto.Run, string) error  { return nil }
