package dial

import (
	"slices"
	"testing"

	"marchas/e2e/harness"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func TestTheLatestButtonsAreThoseOfTheOpenQuestion(t *testing.T) {
	testenv.Home(t)
	p := harness.StartNtfy(t).Phone("q")
	if err := local.NewNtfy(p.URL, p.Topic, "").Save(); err != nil {
		t.Fatal(err)
	}
	pushIsLatest := func() bool {
		for _, message := range slices.Backward(p.Messages(p.Topic)) {
			if labels := harness.Labels(message); len(labels) > 0 {
				return labels[0] == "Push"
			}
		}
		return false
	}
	ends := phonetest.Expect(t, open(t, Options{Run: "one"}), phonetest.Push())
	p.Question("Push")

	other := open(t, Options{Run: "two"})
	if err := other.Notify(t.Context(), phone.Notice{Title: "2 units done"}); err != nil || !pushIsLatest() {
		t.Fatalf("a notice took over the buttons (%v)", err)
	}
	if err := other.Notify(t.Context(), phone.Notice{Title: "Which run?", Picks: []phone.Action{{ID: "a", Label: "A"}}}); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the question is shown again", pushIsLatest)
	p.Press("Push")
	ends(phone.Tapped, "push")
}
