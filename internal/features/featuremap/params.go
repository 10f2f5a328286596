package featuremap

import (
	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
)

// withDefaults binds each parameter that has a default and no value.
func withDefaults(p *ast.Program) (*ast.Program, error) {
	defaults := map[string][]float64{}
	for _, param := range p.Params() {
		if param.Value == nil && param.Default != nil {
			defaults[param.Name] = param.Default
		}
	}
	return p.Bind(defaults)
}

// Unbound returns an error if a parameter has no value.
func Unbound(p *ast.Program) error {
	for _, param := range p.Params() {
		if param.Value == nil {
			return fault.Errorf("parameter %s has no value; bind it, as with %v, or declare a default", param.Name, fault.Param.Is(param.Name+"=1"))
		}
	}
	return nil
}

// anywhere returns p without "domain nonnegative".
func anywhere(p *ast.Program) *ast.Program {
	free, _ := ast.NewProgram(p.Body(), p.Params(), false, p.Source()) // p has passed the same checks
	return free
}
