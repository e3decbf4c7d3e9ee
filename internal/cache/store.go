// Package cache remembers work by content. Store is shared between projects; Files
// tracks what one build looked at. Whatever is missing, damaged or unwritable is a
// miss, never an error and never a wrong answer.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Store holds blobs under their own digest, and records under a key.
type Store struct {
	Dir string
	// Spare, if set, takes what cannot be written to Dir.
	Spare string
}

// anywhere tries something in Dir, and then in Spare.
func (s Store) anywhere(try func(Store) error) error {
	err := try(s)
	if err != nil && s.Spare != "" {
		return try(Store{Dir: s.Spare})
	}
	return err
}

// Open returns the store in $EXTBUILD_CACHE, or else in the user's cache folder.
// With neither, the store holds nothing.
func Open() Store {
	if dir := os.Getenv("EXTBUILD_CACHE"); dir != "" {
		abs, _ := filepath.Abs(dir)
		return Store{Dir: abs}
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return Store{Dir: os.DevNull}
	}
	return Store{Dir: filepath.Join(dir, "extbuild")}
}

func (s Store) path(kind string, name Digest) string {
	text := name.String()
	return filepath.Join(s.Dir, kind, text[:1], text)
}

// place is path for writing. Whoever can write to a store can run code in its user's
// Python, so its folders are private whatever the umask.
func (s Store) place(kind string, name Digest) string {
	path := s.path(kind, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // the write reports the failure
	return path
}

// Load decodes the record under key into value, and reports whether there was one.
func (s Store) Load(key Digest, value any) bool {
	path := s.path(records, key)
	if spare := (Store{Dir: s.Spare}).path(records, key); s.Spare != "" && StatOf(spare).Modified > StatOf(path).Modified {
		path = spare
	}
	sealed, _ := os.ReadFile(path)
	body, ok := unseal(sealed)
	markUsed(path)
	return ok && json.Unmarshal(body, value) == nil
}

// Save records value under key. An unwritable store only costs time.
func (s Store) Save(key Digest, value any) {
	if body, err := json.Marshal(value); err == nil {
		_ = s.anywhere(func(s Store) error { return WriteFile(s.place(records, key), seal(body)) })
	}
}

// Keep copies the file at path, whose content has this digest, into the store.
func (s Store) Keep(path string, digest Digest) {
	_ = s.anywhere(func(s Store) error { return CopyFile(path, s.place(blobs, digest), digest) })
}

// Restore writes the blob with this digest to path.
func (s Store) Restore(digest Digest, path string) error {
	return s.anywhere(func(s Store) error {
		markUsed(s.path(blobs, digest))
		return CopyFile(s.path(blobs, digest), path, digest)
	})
}

// seal appends a checksum, by which unseal knows a torn or damaged record.
func seal(body []byte) []byte {
	sum := Sum(body)
	return append(body, sum[:]...)
}

func unseal(sealed []byte) (body []byte, ok bool) {
	end := len(sealed) - len(Digest{})
	if end < 0 || Sum(sealed[:end]) != Digest(sealed[end:]) {
		return nil, false
	}
	return sealed[:end], true
}

// WriteFile replaces path with a new file, so that readers see the old content or
// the new and never a mixture.
func WriteFile(path string, content []byte) error {
	return replace(path, 0o666, func(w io.Writer) error {
		_, err := io.Copy(w, bytes.NewReader(content))
		return err
	})
}

var errDamaged = errors.New("the content does not match its digest")

// CopyFile is WriteFile from another file, whose content must have this digest.
func CopyFile(from, to string, digest Digest) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return replace(to, info.Mode().Perm()|0o666, func(w io.Writer) error {
		hash := sha256.New()
		if _, err := io.Copy(io.MultiWriter(w, hash), source); err != nil {
			return err
		}
		if Digest(hash.Sum(nil)) != digest {
			return errDamaged
		}
		return nil
	})
}

// TempPrefix starts the name of a file that is not in its place yet.
const TempPrefix = ".extbuild-"

// TempName returns a new name in dir for such a file.
func TempName(dir string) string {
	return filepath.Join(dir, TempPrefix+strconv.FormatUint(rand.Uint64(), 36)+".tmp")
}

// Sweep removes the temporary files and folders in dir that have lain there for age.
// Only a killed process leaves any.
func Sweep(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if path := filepath.Join(dir, name); strings.HasPrefix(name, TempPrefix) && strings.HasSuffix(name, ".tmp") &&
			time.Since(time.Unix(0, StatOf(path).Changed)) >= age {
			_ = os.RemoveAll(path)
		}
	}
}

// replace does not sync, as renameio would: that costs milliseconds a file, and
// whatever a power cut tears fails its digest and is rebuilt.
func replace(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := TempName(dir)
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file), file.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}
