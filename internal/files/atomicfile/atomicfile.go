// Package atomicfile replaces a file whole or not at all. The new contents are
// written beside the target and renamed over it, so that an error, a full disk
// or an interrupt leaves the old file as it was, and nothing else behind.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is the longest chain of symbolic links that Linux follows.
const maxLinks = 40

// Write replaces the file at path with what fill writes, unless fill fails or
// ctx is cancelled. The file keeps its mode, and a symbolic link keeps pointing
// at it. Devices and pipes are written directly. A path that is one of inputs
// is refused. The writer is not buffered.
func Write(ctx context.Context, path string, fill func(io.Writer) error, inputs ...string) error {
	var b Batch
	defer b.Discard()
	if err := b.Add(ctx, path, fill, inputs...); err != nil {
		return err
	}
	return b.Commit()
}

// A Batch replaces files that belong together. It writes all before it renames any.
type Batch struct{ written []replacement }

type replacement struct{ path, target, temporary string }

// Add is [Write], but the file changes only in [Batch.Commit].
func (b *Batch) Add(ctx context.Context, path string, fill func(io.Writer) error, inputs ...string) error {
	if err := Check(path, inputs...); err != nil {
		return err
	}
	target, direct, err := resolve(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if !direct {
		return b.prepare(ctx, path, target, fill)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer file.Close()
	if err := fill(writer{ctx, path, file}); err != nil {
		return err
	}
	return cannotWrite(path, file.Close())
}

// Commit puts the new files in place. Every Add must have succeeded.
func (b *Batch) Commit() error {
	for ; len(b.written) > 0; b.written = b.written[1:] {
		if err := os.Rename(b.written[0].temporary, b.written[0].target); err != nil {
			return cannotWrite(b.written[0].path, err)
		}
	}
	return nil
}

// Discard removes what was written and not committed.
func (b *Batch) Discard() {
	for _, r := range b.written {
		os.Remove(r.temporary)
	}
	b.written = nil
}

// Bytes returns the fill for contents that are already in memory.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteBytes is [Write] for contents that are already in memory.
func WriteBytes(ctx context.Context, path string, data []byte, inputs ...string) error {
	return Write(ctx, path, Bytes(data), inputs...)
}

// Check reports what would make [Write] refuse path, so that a command can fail
// before its long work and not after. The input "-" is standard input, and
// inputs that name no file are ignored.
func Check(path string, inputs ...string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: there is no directory %s", path, filepath.Dir(path))
		}
		return nil
	case err != nil:
		return cannotWrite(path, err)
	case info.IsDir():
		return fmt.Errorf("cannot write %s: it is a directory", path)
	case isStream(info.Mode()):
		return nil
	case info.Mode().Perm()&0o222 == 0:
		return fmt.Errorf("cannot write %s: it is read-only", path)
	}
	for _, input := range inputs {
		if other, err := statInput(input); err == nil && os.SameFile(info, other) {
			return fmt.Errorf("will not write over %s, which is also an input; choose another output file", path)
		}
	}
	return nil
}

func statInput(path string) (fs.FileInfo, error) {
	if path == "-" {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

// resolve follows links to the file that path stands for, which need not exist
// yet. It reports direct for what a rename cannot replace: a device, a pipe, or
// an open descriptor such as /dev/stdout, whatever that leads to.
func resolve(path string) (target string, direct bool, err error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		if dir, err = realDir(dir+".", filepath.EvalSymlinks); err != nil {
			return "", false, err
		}
		if dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") {
			return path, true, nil
		}
		path = filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if err != nil {
			return path, false, nil
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			return path, isStream(info.Mode()), nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", false, err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", false, errors.New("too many levels of symbolic links")
}

// isStream reports a device, a pipe or a socket. A file that is merely irregular is
// none: on Windows that is any reparse point, such as a file in a cloud folder.
func isStream(mode fs.FileMode) bool {
	return mode&(fs.ModeDevice|fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// realDir returns dir with its links followed, or else as it is, if the system can
// enter it. On Windows, filepath.EvalSymlinks takes a junction for no directory.
func realDir(dir string, follow func(string) (string, error)) (string, error) {
	followed, err := follow(dir)
	if err == nil {
		return followed, nil
	}
	if info, errStat := os.Stat(dir); errStat == nil && info.IsDir() {
		return filepath.Clean(dir), nil
	}
	return "", err
}

// prepare fills a new file beside target. Errors speak of path.
func (b *Batch) prepare(ctx context.Context, path, target string, fill func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(target)
	exists := err == nil
	if exists {
		mode = old.Mode().Perm()
	}
	// os.CreateTemp would ignore the umask and make every new file private.
	name := filepath.Join(filepath.Dir(target), ".kexpr-"+rand.Text()+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	b.written = append(b.written, replacement{path, target, name})
	defer file.Close()
	// A fill that does not watch ctx may never return before the process ends.
	defer context.AfterFunc(ctx, func() { os.Remove(name) })()

	if err := fill(writer{ctx, path, file}); err != nil {
		return err
	}
	if exists {
		_ = file.Chmod(mode) // undoes the umask; some file systems have no modes
		if err := file.Sync(); err != nil {
			return cannotWrite(path, err)
		}
	}
	if err := file.Close(); err != nil {
		return cannotWrite(path, err)
	}
	return ctx.Err()
}

// A writer stops when its context is cancelled.
type writer struct {
	ctx  context.Context
	path string
	file *os.File
}

func (w writer) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.Write(p)
	return n, cannotWrite(w.path, err)
}

// cannotWrite puts the user's path in place of the temporary file's.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
