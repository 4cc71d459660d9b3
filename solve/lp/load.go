package lp

// Load returns a relaxation that holds the program.
func Load(solver Solver, program *Program) Relaxation {
	relaxation := solver.Relax()
	for _, row := range program.Rows {
		relaxation.AddRow(row, nil, nil)
	}
	relaxation.AddColumns(program.Columns)
	return relaxation
}
