// This file parses statements.

package syntax

// atScopeEnd reports whether the locals of the current block end here. Those of a repeat loop outlast its "until".
func (p *Parser) atScopeEnd() bool {
	return p.symbol == symEnd || p.symbol == symElse || p.symbol == symElseif || p.symbol == symEOF
}

func (p *Parser) atBlockEnd() bool { return p.atScopeEnd() || p.symbol == symUntil }

func (p *Parser) statements() {
	for returned := false; !returned && !p.atBlockEnd(); {
		returned = p.symbol == symReturn
		p.statement()
	}
}

func (p *Parser) block() {
	p.out.BeginBlock()
	p.statements()
	p.out.EndBlock()
}

func (p *Parser) statement() {
	line, outer := p.line, p.statementStart
	p.statementStart = int32(p.start)
	p.descend()
	switch p.symbol {
	case symSemicolon:
		p.advance()
	case symIf:
		p.ifStatement(line)
	case symWhile:
		p.whileStatement(line)
	case symFor:
		p.forStatement(line)
	case symRepeat:
		p.out.BeginRepeat()
		p.advance()
		p.statements()
		p.out.BeginStatement(p.line)
		p.expectClosing(symUntil, symRepeat, line)
		p.expression()
		p.out.Until()
		p.out.EndStatement()
	case symDo:
		p.advance()
		p.block()
		p.expectClosing(symEnd, symDo, line)
	case symDoubleColon:
		p.label(line)
	default:
		p.out.BeginStatement(line)
		p.simpleStatement(line)
		p.out.EndStatement()
	}
	p.depth--
	p.statementStart = outer
}

func (p *Parser) simpleStatement(line int) {
	switch p.symbol {
	case symFunction:
		p.functionStatement(line)
	case symLocal:
		p.localStatement()
	case symReturn:
		p.returnStatement()
	case symBreak:
		p.advance()
		p.out.Break(line)
	case symGoto:
		p.advance()
		line = p.line
		p.out.Goto(p.name(), line)
	default:
		p.callOrAssignment()
	}
}

func (p *Parser) ifStatement(line int) {
	p.out.BeginIf()
	p.branch()
	for p.symbol == symElseif {
		p.branch()
	}
	if p.accept(symElse) {
		p.block()
	}
	p.expectClosing(symEnd, symIf, line)
	p.out.EndIf()
}

func (p *Parser) branch() {
	p.out.BeginStatement(p.line)
	p.advance()
	p.expression()
	p.expect(symThen)
	if p.symbol == symBreak {
		p.out.ThenBreak(p.line)
		p.advance()
		for p.accept(symSemicolon) {
		}
		if p.atScopeEnd() {
			p.out.EndBranch(false)
			return
		}
		p.out.AfterBreak()
	} else {
		p.out.Then()
		p.out.EndStatement()
	}
	p.statements()
	p.out.EndBranch(p.symbol == symElse || p.symbol == symElseif)
}

func (p *Parser) whileStatement(line int) {
	p.out.BeginStatement(line)
	p.advance()
	p.out.BeginWhile()
	p.expression()
	p.out.WhileTest()
	p.out.EndStatement()
	p.expect(symDo)
	p.block()
	p.out.EndWhileBody()
	p.expectClosing(symEnd, symWhile, line)
	p.out.EndWhile()
}

func (p *Parser) forStatement(line int) {
	p.out.BeginStatement(line)
	p.advance()
	name := p.name()
	generic := p.symbol == symComma || p.symbol == symIn
	if !generic && p.symbol != symAssign {
		p.FailNear("'=' or 'in' expected")
	}
	p.out.BeginFor(generic)
	p.out.Declare(name)
	loopLine := line
	if generic {
		for p.accept(symComma) {
			p.out.Declare(p.name())
		}
		p.expect(symIn)
		loopLine = p.line
		p.out.ForValues(p.expressionList())
	} else {
		p.out.ForValues(p.forBounds())
	}
	p.expect(symDo)
	p.out.BeginForBody()
	p.out.EndStatement()
	p.block()
	p.out.EndForBody(loopLine)
	p.expectClosing(symEnd, symFor, line)
	p.out.EndFor()
}

func (p *Parser) forBounds() (count int) {
	for separator := symAssign; count < 2 || count == 2 && p.symbol == symComma; separator = symComma {
		p.expect(separator)
		p.expression()
		p.out.ForBound()
		count++
	}
	return count
}

func (p *Parser) functionStatement(line int) {
	p.advance()
	p.out.Name(p.name())
	for p.symbol == symDot {
		p.selector()
	}
	method := p.symbol == symColon
	if method {
		p.selector()
	}
	p.functionBody(line, p.statementStart, method)
	p.out.AssignFunction(line)
}

func (p *Parser) localStatement() {
	p.advance()
	if p.accept(symFunction) {
		p.out.Declare(p.name())
		p.out.BeginLocalFunction()
		p.functionBody(p.line, p.statementStart, false)
		p.out.EndLocalFunction()
		return
	}
	for more := true; more; more = p.accept(symComma) {
		p.out.Declare(p.name())
		if p.accept(symLess) {
			attribute := p.name()
			p.expect(symGreater)
			p.out.Attribute(attribute)
		}
	}
	values := 0
	if p.accept(symAssign) {
		values = p.expressionList()
	}
	p.out.Local(values)
}

func (p *Parser) returnStatement() {
	p.advance()
	values := 0
	if !p.atBlockEnd() && p.symbol != symSemicolon {
		values = p.expressionList()
	}
	p.out.Return(values)
	p.accept(symSemicolon)
}

func (p *Parser) label(line int) {
	p.advance()
	name := p.name()
	p.expect(symDoubleColon)
	for p.symbol == symSemicolon || p.symbol == symDoubleColon {
		p.statement()
	}
	p.out.Label(name, line, p.atScopeEnd())
}

func (p *Parser) callOrAssignment() {
	form := p.suffixed()
	if form == formCall && p.symbol != symAssign && p.symbol != symComma {
		p.out.CallStatement()
		return
	}
	if p.symbol != symAssign && p.symbol != symComma {
		p.FailNear("syntax error")
	}
	depth := p.depth
	targets := 0
	for {
		if form != formVariable {
			p.FailNear("syntax error")
		}
		p.out.Target(targets)
		targets++
		if !p.accept(symComma) {
			break
		}
		form = p.suffixed()
		p.descend() // in the reference each further target counts as nesting
	}
	p.expect(symAssign)
	p.out.Assign(targets, p.expressionList())
	p.depth = depth
}
