// Package agent decides who works in a session and with which tools.
//
// A [Definition] is what a file says, and a [Roster] is all of them. A session's [State] keeps a
// copy of the active one's [Role], so that a step or a tool call never reads the files.
package agent
