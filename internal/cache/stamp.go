package cache

import (
	"encoding/binary"
	"os"
)

// A Stamp is a file that describes a finished build: the key of all its settings,
// every file it looked at, and its report. While the key and the files hold, the
// build need not even be planned.
type Stamp struct {
	Path string
	Key  Digest
}

const (
	stampIsDir = 1 << iota
	stampTrusted
	stampScratch
)

// Current returns the report that was saved with the stamp, if nothing has changed
// since. Either way, files learns the digests that the stamp holds.
func (s Stamp) Current(files *Files) (report []byte, ok bool) {
	sealed, _ := os.ReadFile(files.Abs(s.Path))
	key, report, sightings := decodeStamp(sealed)
	files.earlier = sightings
	if key != s.Key {
		return nil, false
	}
	reread := false
	for path, before := range sightings {
		if before.scratch {
			continue
		}
		now := files.look(path, before)
		if now.digest != before.digest {
			return nil, false
		}
		if now != before {
			sightings[path], reread = now, true
		}
	}
	if reread {
		_ = WriteFile(files.Abs(s.Path), encodeStamp(key, report, sightings)) // only saves reading them again
	}
	files.seen = sightings
	return report, true
}

// Save records that a build which saw these files ended with this report.
func (s Stamp) Save(files *Files, report []byte) error {
	files.mu.Lock()
	defer files.mu.Unlock()
	return WriteFile(files.Abs(s.Path), encodeStamp(s.Key, report, files.seen))
}

// The layout is fixed-width, because decoding JSON would take most of an unchanged
// build's time.
func encodeStamp(key Digest, report []byte, sightings map[string]sighting) []byte {
	order := binary.LittleEndian
	b := append(order.AppendUint64(key[:], uint64(len(report))), report...)
	for path, s := range sightings {
		flags := bit(s.stat.IsDir, stampIsDir) | bit(s.trusted, stampTrusted) | bit(s.scratch, stampScratch)
		b = append(order.AppendUint64(b, uint64(len(path))), path...)
		for _, n := range []uint64{s.stat.Inode, uint64(s.stat.Size), uint64(s.stat.Modified), uint64(s.stat.Changed), flags} {
			b = order.AppendUint64(b, n)
		}
		b = append(b, s.digest[:]...)
	}
	return seal(b)
}

func bit(set bool, flag uint64) uint64 {
	if set {
		return flag
	}
	return 0
}

// decodeStamp returns a zero key for anything but a whole stamp.
func decodeStamp(sealed []byte) (key Digest, report []byte, sightings map[string]sighting) {
	body, _ := unseal(sealed)
	r := stampReader{rest: body}
	key, report = r.digest(), r.take(r.number())
	sightings = make(map[string]sighting, len(r.rest)/100)
	for len(r.rest) > 0 {
		path := string(r.take(r.number()))
		stat := Stat{Inode: r.number(), Size: int64(r.number()), Modified: int64(r.number()), Changed: int64(r.number())}
		flags := r.number()
		stat.IsDir = flags&stampIsDir != 0
		sightings[path] = sighting{stat: stat, digest: r.digest(), trusted: flags&stampTrusted != 0, scratch: flags&stampScratch != 0}
	}
	if r.short {
		return Digest{}, nil, nil
	}
	return key, report, sightings
}

type stampReader struct {
	rest  []byte
	short bool
}

func (r *stampReader) take(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *stampReader) number() uint64 {
	var b [8]byte
	copy(b[:], r.take(8))
	return binary.LittleEndian.Uint64(b[:])
}

func (r *stampReader) digest() (d Digest) {
	copy(d[:], r.take(uint64(len(d))))
	return d
}
