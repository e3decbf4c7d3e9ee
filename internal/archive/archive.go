// Package archive writes wheels and sdists. Equal files give equal bytes, whenever and
// by whomever they are packed; no file is held in memory; and an archive gets its name
// only once it is whole.
package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"extbuild/internal/diag"
	"extbuild/internal/paths"
)

// File is one member of an archive.
type File struct {
	Name    string // with slashes
	Path    string // where its content is, unless that is in Content
	Content []byte
}

// opened is a member's content, with the only two facts of its file that are kept.
type opened struct {
	io.Reader
	size  int64
	mode  fs.FileMode
	close func() error
}

func (f File) open(ctx context.Context) (opened, error) {
	if !utf8.ValidString(f.Name) || strings.ContainsFunc(f.Name, unicode.IsControl) || strings.Contains(f.Name, `\`) {
		return opened{}, diag.Usagef(diag.Pos{}, "a package cannot hold a file named %q", f.Name).
			Hintf("rename it, in UTF-8 and without backslashes or control characters, or leave it out with exclude under [package]")
	}
	if f.Path == "" {
		return opened{bytes.NewReader(f.Content), int64(len(f.Content)), 0o644, func() error { return nil }}, nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return opened{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return opened{}, errors.Join(err, file.Close())
	}
	o := opened{interruptible{ctx, file}, info.Size(), 0o644, file.Close}
	if info.Mode()&0o100 != 0 {
		o.mode = 0o755
	}
	return o, nil
}

// interruptible lets Ctrl-C end the copying of a large file.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// Timestamp returns the time that every member gets: $SOURCE_DATE_EPOCH, or else a fixed one.
func Timestamp() (time.Time, error) {
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), nil
	}
	seconds, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return time.Time{}, diag.Usagef(diag.Pos{}, "$SOURCE_DATE_EPOCH: %q is not a time", text).Hintf("give seconds since 1970, as `date +%%s` does")
	}
	const firstZipDate = 315532800 // 1980
	return time.Unix(max(int64(seconds), firstZipDate), 0).UTC(), nil
}

// Resolve returns the real place of a project's file. It refuses a path or a link that
// leaves the project, through which a private file could end up in an archive.
func Resolve(root, path string, pos diag.Pos) (string, error) {
	if !filepath.IsLocal(path) {
		return "", diag.Usagef(pos, "%q is not a path inside the project", path).Hintf("copy the file into the project, and name it from the project's folder")
	}
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(root, path))
	if err != nil {
		return "", diag.Usagef(pos, "%s does not exist", path).Hintf("create it, or correct the path: it starts at %s", root)
	}
	if _, inside := paths.Within(realRoot, target); !inside {
		return "", diag.Usagef(pos, "%s leads out of the project, to %s", path, target).
			Hintf("replace the link with a copy, or leave it out with exclude under [package]")
	}
	return target, nil
}
