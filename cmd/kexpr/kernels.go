package main

import (
	"io"

	"github.com/kexpr/kexpr/grammar"
)

type kernelsCommand struct{}

func (*kernelsCommand) Help() string {
	return `The list is itself a program: each line defines a kernel, with the defaults of its parameters.

Example:

    kexpr kernels`
}

func (*kernelsCommand) Run(s *session) error {
	_, err := io.WriteString(s.stdout, grammar.Prelude())
	return err
}
