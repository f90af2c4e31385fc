package main

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"
)

func TestFramesPlayInTurnAndShareTheirLines(t *testing.T) {
	svg := animate([]frame{
		{parse("<same> & \x1b[38;2;1;2;3mblue\x1b[39m\nfirst"), time.Second},
		{parse("<same> & \x1b[38;2;1;2;3mblue\x1b[39m\nsecond"), 3 * time.Second},
	}, "a <caption>")

	if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil {
		t.Fatalf("%v\n%s", err, svg)
	}
	for _, want := range []string{
		"play 4.0s", "\n0.00%{transform:translateY(0px)}", "25.00%{transform:translateY(-560px)}",
		`transform="translate(0 -560)"`, `fill="rgb(1,2,3)"`, "&lt;same&gt; &amp; ",
		`<use href="#l1" y="560"/><use href="#l3" y="580"/>`,
	} {
		if strings.Count(svg, want) != 1 {
			t.Errorf("want %q once in\n%s", want, svg)
		}
	}
}
