// Package agent decides who works in a session and with which tools.
package agent
