// Command empty does nothing: the floor of any hook written in Go.
package main

func main() {}
