//! Statements and attributes.

use groupshared_ir::Diagnostic;

use super::Parser;
use crate::syntax::ast::*;
use crate::syntax::report::Result;
use crate::syntax::token::Kind;
use crate::syntax::{Symbol, limits};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Block> {
        let open = self.span();
        self.expect(Kind::OpenBrace)?;
        self.scoped(None, |this| {
            let mut statements = Vec::new();
            this.each_until_brace(|this| {
                this.statement().map(|statement| statements.push(statement))
            });
            Ok(Block { statements, end: this.close_brace(open)? })
        })
    }

    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.kind() == Kind::OpenBracket {
            if self.peek(1).kind == Kind::OpenBracket {
                self.skip_balanced(Kind::OpenBracket, Kind::CloseBracket)?;
                continue;
            }
            self.take();
            attributes.extend(self.list(Kind::CloseBracket, |this| {
                let name = this.name()?;
                let arguments =
                    if this.eat(Kind::OpenParen) { this.arguments()? } else { Vec::new() };
                Ok(Attribute { name, arguments, span: this.span_from(name.span) })
            })?);
        }
        Ok(attributes)
    }

    fn statement(&mut self) -> Result<Stmt> {
        if self.statement_depth == limits::STATEMENT_NESTING {
            let message =
                format!("statements nest deeper than the limit of {}", limits::STATEMENT_NESTING);
            let note = "each `else if` counts as a level";
            return Err(self.report.fatal(Diagnostic::error(self.span(), message).with_note(note)));
        }
        let attributes = self.attributes()?;
        let start = self.span();
        self.statement_depth += 1;
        let kind = self.nested(Self::statement_kind);
        self.statement_depth -= 1;
        let kind = kind?;
        let is_simple = matches!(kind, StmtKind::Expr(_) | StmtKind::Item(_) | StmtKind::Return(_));
        Ok(Stmt { kind, attributes, span: if is_simple { self.span_from(start) } else { start } })
    }

    fn statement_kind(&mut self) -> Result<StmtKind> {
        let rule = match self.word() {
            Symbol::IF => Self::if_statement,
            Symbol::FOR => Self::for_statement,
            Symbol::SWITCH => Self::switch_statement,
            Symbol::WHILE => |this: &mut Self| {
                Ok(StmtKind::While { condition: this.parenthesised()?, body: this.body()? })
            },
            Symbol::DO => Self::do_statement,
            Symbol::BREAK => |this: &mut Self| this.end(StmtKind::Break),
            Symbol::CONTINUE => |this: &mut Self| this.end(StmtKind::Continue),
            Symbol::DISCARD => |this: &mut Self| this.end(StmtKind::Discard),
            Symbol::RETURN => |this: &mut Self| {
                let has_value = !matches!(this.kind(), Kind::Semicolon | Kind::CloseBrace);
                let value = has_value.then(|| this.expression()).transpose()?;
                this.end(StmtKind::Return(value))
            },
            Symbol::CASE | Symbol::DEFAULT => {
                return Err(self
                    .report
                    .error(self.span(), "this label is not directly within a `switch`"));
            }
            _ if self.kind() == Kind::OpenBrace => return self.block().map(StmtKind::Block),
            _ => return self.simple_statement(),
        };
        self.take();
        rule(self)
    }

    fn end(&mut self, kind: StmtKind) -> Result<StmtKind> {
        self.expect_semicolon().map(|()| kind)
    }

    /// What may open a `for` loop: a declaration, an expression or nothing, and a semicolon.
    fn simple_statement(&mut self) -> Result<StmtKind> {
        if self.eat(Kind::Semicolon) {
            return Ok(StmtKind::Empty);
        }
        if self.is_at_declaration() {
            return Ok(self.item()?.map_or(StmtKind::Empty, |item| StmtKind::Item(item.into())));
        }
        let expression = self.expression()?;
        self.end(StmtKind::Expr(expression))
    }

    fn body(&mut self) -> Result<Box<Stmt>> {
        self.scoped(None, Self::statement).map(Box::new)
    }

    fn if_statement(&mut self) -> Result<StmtKind> {
        let keyword = self.previous_span();
        self.expect(Kind::OpenParen)?;
        self.scoped(None, |this| {
            let start = this.span();
            let (declaration, condition) = match this.is_at_declaration() {
                true => {
                    let ty = this.ty()?;
                    let declarator = this.variable_declarator()?;
                    let name = Expr {
                        kind: ExprKind::Name(declarator.name.symbol),
                        span: declarator.name.span,
                    };
                    (Some(Item::Variables(Variables { ty, declarators: vec![declarator] })), name)
                }
                false => (None, this.expression()?),
            };
            let header = this.span_from(start);
            this.expect(Kind::CloseParen)?;
            let accept = this.body()?;
            let reject = this.eat_word(Symbol::ELSE).then(|| this.body()).transpose()?;
            let test = StmtKind::If { condition, accept, reject };
            let Some(declaration) = declaration else { return Ok(test) };
            let statements = [(StmtKind::Item(declaration.into()), header), (test, keyword)];
            let statements =
                statements.map(|(kind, span)| Stmt { kind, attributes: Vec::new(), span });
            Ok(StmtKind::Block(Block { statements: statements.into(), end: this.previous_span() }))
        })
    }

    fn for_statement(&mut self) -> Result<StmtKind> {
        self.expect(Kind::OpenParen)?;
        self.scoped(None, |this| {
            let start = this.span();
            let kind = this.simple_statement()?;
            let init = Box::new(Stmt { kind, attributes: Vec::new(), span: this.span_from(start) });
            let condition = this.optional_expression(Kind::Semicolon)?;
            let step = this.optional_expression(Kind::CloseParen)?;
            Ok(StmtKind::For { init, condition, step, body: this.body()? })
        })
    }

    fn optional_expression(&mut self, end: Kind) -> Result<Option<Box<Expr>>> {
        let expression = (self.kind() != end).then(|| self.expression()).transpose()?;
        self.expect(end).map(|()| expression.map(Box::new))
    }

    fn do_statement(&mut self) -> Result<StmtKind> {
        let body = self.body()?;
        if !self.eat_word(Symbol::WHILE) {
            return Err(self.expected("`while`"));
        }
        let condition = self.parenthesised()?;
        self.end(StmtKind::DoWhile { body, condition })
    }

    fn switch_statement(&mut self) -> Result<StmtKind> {
        let selector = self.parenthesised()?;
        let open = self.span();
        self.expect(Kind::OpenBrace)?;
        let mut cases = Vec::new();
        self.scoped(None, |this| {
            this.each_until_brace(|this| this.switch_part(&mut cases));
            this.close_brace(open)
        })?;
        Ok(StmtKind::Switch { selector, cases })
    }

    /// Adds one label or statement.
    fn switch_part(&mut self, cases: &mut Vec<Case>) -> Result {
        let start = self.span();
        let is_label = matches!(self.word(), Symbol::CASE | Symbol::DEFAULT);
        if cases.last().is_none_or(|last| is_label && !last.statements.is_empty()) {
            cases.push(Case { labels: Vec::new(), statements: Vec::new() });
        }
        let case = cases.last_mut().expect("there is a case by now");
        if !is_label {
            return self.statement().map(|statement| case.statements.push(statement));
        }
        let value = (self.take().symbol == Symbol::CASE).then(|| self.assignment()).transpose()?;
        case.labels.push((value, self.span_from(start)));
        self.expect(Kind::Colon)
    }
}
