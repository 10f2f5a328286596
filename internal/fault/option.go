package fault

// An Option is something that a caller can set, with a value if a message
// suggests one. Its name is the library's, as in Option{Name: "Dim"}; a front
// end has other words for it, such as a flag.
type Option struct{ Name, Value string }

// The options of compiling, of files, of fitting and of plots.
var (
	Param   = Option{Name: "Param"}
	Dim     = Option{Name: "Dim"}
	Degree  = Option{Name: "Degree"}
	Fourier = Option{Name: "Fourier"}
	Nystrom = Option{Name: "Nystrom"}

	Columns     = Option{Name: "Columns"}
	Label       = Option{Name: "Label"}
	Weight      = Option{Name: "Weight"}
	Header      = Option{Name: "Header"}
	NoHeader    = Option{Name: "NoHeader"}
	Delimiter   = Option{Name: "Delimiter"}
	Decimal     = Option{Name: "Decimal"}
	DropMissing = Option{Name: "DropMissing"}
	OneHot      = Option{Name: "OneHot"}
	Categorical = Option{Name: "Categorical"}
	IndexBase   = Option{Name: "IndexBase"}
	Format      = Option{Name: "Format"}

	Standardize = Option{Name: "Standardize"}
	Folds       = Option{Name: "Folds"}
	C           = Option{Name: "C"}
	Gap         = Option{Name: "Gap"}
	Lambda      = Option{Name: "Lambda"}
	Components  = Option{Name: "Components"}
	Cache       = Option{Name: "Cache"}
	Epsilon     = Option{Name: "Epsilon"}
	Nu          = Option{Name: "Nu"}
	ClassWeight = Option{Name: "ClassWeight"}
	Probability = Option{Name: "Probability"}
	Intercept   = Option{Name: "Intercept"}
	Trend       = Option{Name: "Trend"}
	Centers     = Option{Name: "Centers"}
	Noise       = Option{Name: "Noise"}
	Restarts    = Option{Name: "Restarts"}
	Deviation   = Option{Name: "Deviation"}
	Tune        = Option{Name: "Tune"}
	Threads     = Option{Name: "Threads"}

	Y    = Option{Name: "Y"}
	From = Option{Name: "From"}
	To   = Option{Name: "To"}
)

// Is returns the option with a value.
func (o Option) Is(value string) Option { return Option{o.Name, value} }

func (o Option) String() string {
	if o.Value != "" {
		return "the option " + o.Name + "(" + o.Value + ")"
	}
	return "the option " + o.Name
}
