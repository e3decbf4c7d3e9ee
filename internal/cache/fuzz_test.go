package cache

import (
	"maps"
	"os"
	"testing"
)

// A stamp that is read at all is read again the same, whatever its bytes.
func FuzzStamp(f *testing.F) {
	body, _ := unseal(encodeStamp(Key("key"), []byte("report"), map[string]sighting{"a.c": {stat: Stat{Inode: 1, Size: 2}, trusted: true}}))
	f.Add(body)
	f.Add(body[:len(body)-1])
	f.Fuzz(func(t *testing.T, body []byte) {
		key, report, sightings := decodeStamp(seal(body[:len(body):len(body)]))
		keyAgain, reportAgain, again := decodeStamp(encodeStamp(key, report, sightings))
		if key != keyAgain || string(report) != string(reportAgain) || !maps.Equal(sightings, again) {
			t.Errorf("%v became %v", sightings, again)
		}
	})
}

// A damaged record is a miss, never another value.
func FuzzRecord(f *testing.F) {
	f.Add(uint(2), byte(1), uint(99))
	f.Add(uint(0), byte(0), uint(5))
	store, key := Store{Dir: f.TempDir()}, Key("key")
	store.Save(key, "value")
	whole, _ := os.ReadFile(store.path(records, key))
	f.Fuzz(func(t *testing.T, at uint, flip byte, length uint) {
		damaged := append([]byte(nil), whole...)
		damaged[at%uint(len(whole))] ^= flip
		damaged = damaged[:min(length, uint(len(whole)))]
		if err := os.WriteFile(store.path(records, key), damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		var value string
		if hit := store.Load(key, &value); hit != (string(damaged) == string(whole)) {
			t.Errorf("hit: %v, value: %q", hit, value)
		}
	})
}
