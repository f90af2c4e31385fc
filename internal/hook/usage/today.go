package usage

import (
	"os"
	"time"

	"marchas/internal/sys/money"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// sharedDay spares a day's budget the reading of every session's file. It exists only while there is such
// a budget, and is made again from those files whenever it is missing.
//
// Each session writes its whole sum rather than an increase, so its next response makes up for a lost write.
type sharedDay struct {
	Sessions map[string]money.Dollars `json:"sessions"`
}

func daysDir() string { return paths.State("usage", "days") }

func dayFile(date string) store.File[sharedDay] {
	return store.File[sharedDay]{Path: paths.State("usage", "days", date+".json"), Version: 1}
}

// Today is what all sessions together have spent on now's day.
func Today(now time.Time) (spent money.Dollars) {
	shared, err := dayFile(day(now)).Load()
	if err != nil {
		shared = gatherDay(day(now))
	}
	for _, cost := range shared.Sessions {
		spent += cost
	}
	return spent
}

func gatherDay(date string) sharedDay {
	shared := sharedDay{Sessions: map[string]money.Dollars{}}
	_ = eachSession(func(session string, rows []Row) { // a session reports its own damaged file
		if cost := costOn(date, rows); cost > 0 {
			shared.Sessions[session] = cost
		}
	})
	return shared
}

func costOn(date string, rows []Row) (cost money.Dollars) {
	for _, row := range rows {
		if row.Day == date {
			cost += row.Cost
		}
	}
	return cost
}

func noteDay(date, session string, cost money.Dollars) error {
	_, err := update(dayFile(date), func(shared *sharedDay) {
		if shared.Sessions == nil {
			*shared = gatherDay(date)
		}
		shared.Sessions[session] = max(shared.Sessions[session], cost)
	})
	return err
}

// forgetDay removes a shared figure that lacks a response. Mostly there is none.
func forgetDay(date string) { _ = os.Remove(dayFile(date).Path) }

func pruneDays(now time.Time) {
	dates, _ := store.IDs(daysDir())
	for _, date := range dates {
		if date < day(now.AddDate(0, 0, -1)) {
			_ = dayFile(date).Remove() // the next pruning tries again
		}
	}
	store.Sweep(daysDir())
}
