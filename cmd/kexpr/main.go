// Kexpr proves things about kernels written as formulas, derives their feature
// maps, and compiles them to fast Gram-matrix code. Run "kexpr --help".
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/kexpr/kexpr/internal/memory"
)

// commands has a field for each command. Each has its own file, with a Run
// method that takes a *session and a Help method that gives an example.
type commands struct {
	Simplify simplifyCommand `cmd:"" help:"Print the simplest form of a kernel, and its name if it has one."`

	Prove proveCommand `cmd:"" help:"Prove that two kernels are equal, or find where they differ."`

	Check checkCommand `cmd:"" help:"Decide whether a formula is a valid kernel."`

	Expand expandCommand `cmd:"" help:"Derive the feature map of a kernel as formulas."`

	Features featuresCommand `cmd:"" help:"Compute the features of each point."`

	Eval evalCommand `cmd:"" help:"Compute one value of a kernel."`

	Gram gramCommand `cmd:"" help:"Compute the Gram matrix of one data set or two."`

	Matvec matvecCommand `cmd:"" help:"Multiply the Gram matrix by vectors, without holding it."`

	Gen genCommand `cmd:"" help:"Write a kernel or a model as Go code."`

	Fit fitCommand `cmd:"" help:"Fit a model: svm, svr, oneclass, ridge, gp, pca or features."`

	Predict predictCommand `cmd:"" help:"Apply a model to new points."`

	Plot plotCommand `cmd:"" help:"Draw a kernel's profile, a Gram matrix, a decision boundary or a regression."`

	Kernels kernelsCommand `cmd:"" help:"List the named kernels with their formulas."`

	Version versionCommand `cmd:"" help:"Show the version and the vector path in use."`
}

// A status is an exit status. As an error it ends the command with no message.
type status int

const (
	statusDone    status = 0
	statusRefuted status = 1
	statusFailed  status = 2
	statusUnknown status = 3
)

func (s status) Error() string { return fmt.Sprint("exit status ", int(s)) }

// A session is what a command runs in. Ctrl-C cancels its context.
type session struct {
	ctx            context.Context
	stdin          io.Reader
	stdout, stderr io.Writer
}

// grace is how long an interrupted command has to tidy up. It matters only for
// work that does not watch its context, such as a read from a terminal.
const grace = 2 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		// This one stays caught, since both a terminal and its shell may send it.
		hangUp := make(chan os.Signal, 1)
		signal.Notify(hangUp, syscall.SIGHUP)
		go func() {
			<-hangUp
			stop()
		}()
	}
	memory.CollectInTime()
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, which report takes as the end
	s := &session{ctx, os.Stdin, os.Stdout, os.Stderr}
	context.AfterFunc(ctx, func() {
		stop() // a second Ctrl-C ends the process at once
		time.Sleep(grace)
		os.Exit(int(s.report(ctx.Err())))
	})
	os.Exit(int(s.report(s.run(os.Args[1:]))))
}

func (s *session) run(args []string) error {
	parser, err := kong.New(&commands{},
		kong.Name("kexpr"),
		kong.Description("Proves things about kernels written as formulas, derives their feature maps, and compiles them to fast Gram-matrix code."),
		kong.Writers(s.stdout, s.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.WithHyphenPrefixedParameters(true),
		kong.KindMapper(reflect.Int, wholeNumber),
		kong.KindMapper(reflect.Uint64, wholeNumber),
	)
	if err != nil {
		return err
	}
	line, err := s.respell(parser.Model.Node, args)
	if err != nil {
		return err
	}
	command, err := parser.Parse(line.args)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, line.advice())
	}
	return command.Run(s)
}

// report prints what went wrong, if anything did, and returns the exit status.
func (s *session) report(err error) status {
	var verdict status
	switch {
	case err == nil, isClosedPipe(err):
		return statusDone
	case errors.As(err, &verdict):
		return verdict
	case errors.Is(err, context.Canceled):
		s.notef("interrupted")
	default:
		s.notef("%v", err)
	}
	return statusFailed
}

func isClosedPipe(err error) bool {
	code, ok := errors.AsType[syscall.Errno](err)
	return ok && slices.Contains(closedPipeCodes(runtime.GOOS), code)
}

// closedPipeCodes are what a write returns once its reader has gone.
func closedPipeCodes(system string) []syscall.Errno {
	if system == "windows" {
		const brokenPipe, noData, pipeNotConnected = 109, 232, 233
		return []syscall.Errno{brokenPipe, noData, pipeNotConnected}
	}
	return []syscall.Errno{syscall.EPIPE}
}
