package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/atomicfile"
	"github.com/kexpr/kexpr/internal/files/datafile"
	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/libsvm"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
	"github.com/kexpr/kexpr/learn"
)

// fitFlags are what every kind of model takes.
type fitFlags struct {
	programFlags
	Data        string `arg:"" help:"The training points, a row each."`
	Output      string `short:"o" placeholder:"MODEL.json" help:"Write the model to this file, not to standard output."`
	Report      string `placeholder:"FILE" help:"Also write what the notes say to this file, as JSON."`
	Standardize bool   `help:"Bring each column to mean 0 and deviation 1 first. The model does the same to new data."`
	threadsFlag
	deviceFlags
	dataFlags
}

// A fitting is one run of fit, as the flags of its kind describe it.
type fitting struct {
	kind     learn.Kind
	options  []learn.Option
	labelled bool
	weight   string // the column of weights
	searches bool   // some parameters get their values from the fit
	hasTrend bool   // so the kernel need not be valid
}

func (f *fitFlags) toFile() bool { return f.Output != "" && f.Output != "-" }

// run does what all kinds of model share.
func (f *fitFlags) run(s *session, job fitting) error {
	if err := f.checkOutputs(); err != nil {
		return err
	}
	card, err := f.card()
	if err != nil {
		return err
	}
	p, d, err := f.start(s, job)
	if err != nil {
		return err
	}
	progress, stop := s.showStages()
	options := append(job.options, learn.Threads(f.Threads), learn.On(card), learn.Progress(progress))
	if f.Standardize {
		options = append(options, learn.Standardize())
	}
	data := learn.Data{X: estimator.Source{Matrix: d.Points(), Columns: d.Layout, Where: d.Where}, Labels: d.Labels, Weights: d.Weights}
	m, report, err := learn.Fit(s.ctx, job.kind, p, data, options...)
	if stop(); err != nil {
		return f.inProgram(err)
	}
	for _, note := range report.Notes {
		s.notef("%s", note)
	}
	for _, warning := range report.Warnings {
		s.notef("warning: %v", warning)
	}
	if job.searches && !job.hasTrend {
		if err := s.warnIfRefuted(m.Kernel(), d.Width); err != nil {
			return err
		}
	}
	var text bytes.Buffer
	if err := m.Save(&text); err != nil {
		return err
	}
	if err := f.writeReport(s, report, d); err != nil {
		return err
	}
	return textFlag{f.Output}.writeText(s, text.Bytes())
}

func (f *fitFlags) checkOutputs() error {
	if f.toFile() {
		if err := atomicfile.Check(f.Output, f.file(), f.Data); err != nil {
			return err
		}
	}
	output, _ := filepath.Abs(f.Output)
	switch report, _ := filepath.Abs(f.Report); {
	case f.Report == "" || f.Report == "-" && f.toFile():
		return nil
	case f.Report == "-" || report == output:
		return errors.New("--report and the model would go to the same place; give each a file of its own")
	}
	return atomicfile.Check(f.Report, f.file(), f.Data)
}

// start reads the kernel and the data, and says what it takes them to be.
func (f *fitFlags) start(s *session, job fitting) (*ast.Program, *dataset.Data, error) {
	p, err := f.program()
	if err == nil && !job.searches {
		_, err = eval.Compile(p) // before a long read
		err = f.inProgram(err)
	}
	if err != nil {
		return nil, nil, err
	}
	options := f.options(s)
	options.Weight, options.Compressed = job.weight, true
	d, err := s.withNotes(datafile.Read(s.ctx, f.Data, options))
	if err != nil {
		return nil, nil, err
	}
	if job.labelled && d.Labels == nil {
		return nil, nil, cmp.Or(libsvm.CheckLabels(d), fmt.Errorf("%s has no labels; give their column with --label, by name or by position from 0", d.Name))
	}
	if job.kind == learn.Features || job.kind == learn.PCA {
		d.Classes = libsvm.Classes(d) // their outputs go on to a solver, beside labels
	}
	rows := fmt.Sprint(d.Places.Rows, " rows")
	if f.Standardize {
		rows += ", standardized"
	}
	s.notef("%s: %s", rows, d.Layout.Describe())
	if job.searches {
		return p, d, nil
	}
	bound, err := model.BindDefaults(p)
	if err != nil {
		return nil, nil, err
	}
	if s.notef("kernel: %s", estimator.DescribeKernel(s.ctx, bound, d.Width)); job.hasTrend {
		return p, d, nil
	}
	return p, d, s.warnIfRefuted(bound, d.Width)
}

func (f *fitFlags) writeReport(s *session, report *learn.Report, d *dataset.Data) error {
	if f.Report == "" {
		return nil
	}
	worded := struct {
		*learn.Report
		Columns  []string `json:"columns"`
		Warnings []string `json:"warnings"`
	}{report, nil, []string{}}
	for j := 0; j < d.Width && d.Rows == nil; j++ { // compressed points may have millions
		worded.Columns = append(worded.Columns, d.Layout.Name(j))
	}
	for _, warning := range report.Warnings {
		worded.Warnings = append(worded.Warnings, fault.Word(warning, flagFor))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(worded); err != nil {
		return err
	}
	return textFlag{f.Report}.writeText(s, text.Bytes())
}
