package config

func (d *decoder) checkGears(*User) {}
