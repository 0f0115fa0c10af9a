// Prints the call sites of the module in the working folder, from the class hierarchy analysis of Go's tools.
// Unlike the callgraph command, it also gives the interface method that a call names.
package main

import (
	"encoding/json"
	"go/token"
	"go/types"
	"log"
	"os"

	"golang.org/x/tools/go/callgraph/cha"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

type place struct {
	File      string
	Line, Col int
	Name      string
}

type call struct {
	Site, Callee place // a site is its opening parenthesis
	Dispatched   []place
}

func main() {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Tests: true}, "./...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		log.Fatal("the module does not build: ", err)
	}
	program, _ := ssautil.Packages(loaded, ssa.InstantiateGenerics)
	program.Build()
	at := func(pos token.Pos, name string) place {
		position := program.Fset.Position(pos)
		return place{position.Filename, position.Line, position.Column, name}
	}
	declared := func(object types.Object) place { return at(object.Pos(), object.Name()) }

	var result struct {
		Files      []string
		Calls      []call
		Implements [][2]place
	}
	functions := ssautil.AllFunctions(program)
	var add func(*ssa.Function)
	add = func(function *ssa.Function) {
		functions[function] = true
		for _, inner := range function.AnonFuncs {
			add(inner)
		}
	}
	var named []types.Type
	for _, each := range loaded {
		result.Files = append(result.Files, each.GoFiles...)
		for _, object := range each.TypesInfo.Defs {
			// AllFunctions leaves out the methods that nothing can reach.
			if method, ok := object.(*types.Func); ok && program.FuncValue(method) != nil {
				add(program.FuncValue(method))
			} else if name, ok := object.(*types.TypeName); ok {
				named = append(named, name.Type())
			}
		}
	}

	graph := cha.CallGraph(program)
	dispatched := map[ssa.CallInstruction][]place{}
	for _, node := range graph.Nodes {
		for _, edge := range node.Out {
			if object := edge.Callee.Func.Object(); object != nil && edge.Site.Common().IsInvoke() {
				dispatched[edge.Site] = append(dispatched[edge.Site], declared(object))
			}
		}
	}
	for function := range functions {
		for _, block := range function.Blocks {
			for _, instruction := range block.Instrs {
				site, ok := instruction.(ssa.CallInstruction)
				if !ok || !site.Common().Pos().IsValid() {
					continue
				}
				common := site.Common()
				if common.IsInvoke() {
					result.Calls = append(result.Calls, call{at(common.Pos(), ""), declared(common.Method), dispatched[site]})
				} else if callee := common.StaticCallee(); callee != nil && callee.Object() != nil {
					result.Calls = append(result.Calls, call{at(common.Pos(), ""), declared(callee.Object()), nil})
				}
			}
		}
	}

	for _, upper := range named {
		shape, ok := upper.Underlying().(*types.Interface)
		if !ok || shape.NumMethods() == 0 {
			continue
		}
		for _, lower := range named {
			if !types.IsInterface(lower) {
				lower = types.NewPointer(lower)
			}
			if !types.Implements(lower, shape) {
				continue
			}
			for method := range shape.Methods() {
				if own, _, _ := types.LookupFieldOrMethod(lower, true, method.Pkg(), method.Name()); own != nil {
					result.Implements = append(result.Implements, [2]place{declared(own), declared(method)})
				}
			}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}
