package gear

// Ultracode is what is known of Claude Code's toggle of that name. The zero value is off.
type Ultracode string

// What can be known of ultracode.
const (
	UltracodeOff     Ultracode = ""
	UltracodeOn      Ultracode = "on"
	UltracodeUnknown Ultracode = "unknown" // after /clear, until it is seen again
)

const (
	lazyAlone      = "Autonomous run in lazy: items that are not specified will wait until you shift up with /marcha."
	proactiveCost  = "proactive's exploring, consulting and watching"
	ultracodeCost  = "ultracode's workflow for every substantial task, with no limit on concurrency"
	leaveProactive = "/marcha medium"
	leaveUltracode = "turn ultracode off"
)

// RunWarning is the line for the person when an autonomous run starts in this gear, or "".
func RunWarning(name string, ultracode Ultracode) string {
	cost := CostWarning(name == Proactive, ultracode)
	switch {
	case name != Lazy:
		return cost
	case cost == "":
		return lazyAlone
	}
	return lazyAlone + " " + cost
}

// CostWarning says what can cost more while nobody watches, and how to lower it. It is "" if nothing does.
func CostWarning(proactive bool, ultracode Ultracode) string {
	warn := func(cost, fix string) string {
		return "Unattended, this can cost more: " + cost + ". To lower it: " + fix + "."
	}
	switch {
	case proactive && ultracode == UltracodeOn:
		return warn(proactiveCost+", and "+ultracodeCost, leaveProactive+", and "+leaveUltracode)
	case proactive && ultracode == UltracodeUnknown:
		return warn(proactiveCost, leaveProactive) + " Whether ultracode is on is unknown since the conversation changed; if it is, turn it off too."
	case proactive:
		return warn(proactiveCost, leaveProactive)
	case ultracode == UltracodeOn:
		return warn(ultracodeCost, leaveUltracode)
	}
	return ""
}
