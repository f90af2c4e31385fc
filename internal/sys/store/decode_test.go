package store

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

type Embedded struct {
	Name string `json:"name"`
}

type sample struct {
	Embedded
	On     bool              `json:"on,omitempty"`
	Count  int               `json:"count"`
	At     time.Time         `json:"at,omitzero"`
	List   []Embedded        `json:"list"`
	Inner  *sample           `json:"inner"`
	Labels map[string]string `json:"labels"`
}

func FuzzDecodeAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"version":1,"name":"a\n\u00e9","on":true,"count":3,"at":"2026-01-02T03:04:05Z","list":[{"name":"é"}],"inner":{"list":[]},"labels":{"a":"b"}}`,
		`{"NAME":"x"}`, `{"name":"a","name":null}`, `{"inner":{"on":true},"inner":{"count":1}}`, `{"on":"true"}`, `{"count":1.5}`, `{"at":7}`, `{"name":"\ud800"} x`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want sample
		gotErr, wantErr := decode(data, &got), json.Unmarshal(data, &want)
		if (gotErr == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v, %v", got, gotErr, want, wantErr)
		}
	})
}
