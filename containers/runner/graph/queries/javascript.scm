; TypeScript files are matched against this file and typescript.scm together.
; A pattern that can match among statements needs a `telling` line in ../shapes.ts, as in the Python and Go files.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(pair key: [(property_identifier) (string)] @name value: [(arrow_function) (function_expression)]) @method
(assignment_expression
  left: (member_expression property: (_) @name)
  right: [(arrow_function) (function_expression) (class)]
  (#not-eq? @name "exports")) @function
(assignment_expression right: [(function_expression name: (_) @name) (class name: (_) @name)]) @function

(program (_ (variable_declarator name: (identifier) @name) @variable) (#not-match? @variable "^\\S+ *= *require\\("))
(export_statement declaration: (_ (variable_declarator name: (_) @names) @variable))
; Taking a module or another name apart defines nothing, and neither does handing a name on.
(program
  (_ (variable_declarator name: [(object_pattern) (array_pattern)] @names value: (_) @value) @variable)
  (#not-match? @value "^(await\\s+)?[\\w$.]*($|(require|import|proxyquire|rewire|esmock)\\w*[(<])"))
(program
  (expression_statement
    (assignment_expression left: (member_expression object: (_) @object property: (_) @name) right: (_) @value) @variable)
  (#any-of? @object "exports" "module.exports")
  (#not-match? @value "^([\\w$.]+\\s*=\\s*)*(void 0$|require\\(|(?!(true|false|null)$)[A-Za-z_$][\\w$]*$)")
  (#not-match? @variable "^[\\w.]+(\\.[\\w$]+)\\s*=\\s*(?!process\\.env)[\\w$.]+\\1$"))

(call_expression
  function: (_) @runner
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
  (#match? @runner "^(\\w+\\.)?(test|it|describe|suite|context)($|\\.(only|skip|todo|each|for|concurrent|serial|fail|runIf|describe))")) @test

(import_statement source: (_) @import)
(export_statement source: (_) @import)
(call_expression function: (import) arguments: (arguments . (_) @import))
(call_expression
  function: (identifier) @loader
  arguments: (arguments . (_) @import)
  (#any-of? @loader "require" "proxyquire" "rewire" "esmock"))
; With type arguments, the grammar takes an `await` for a part of what is called.
(call_expression
  function: [(member_expression property: (_) @loader) (await_expression (member_expression property: (_) @loader))]
  arguments: (arguments . (_) @import)
  (#any-of? @loader "requireActual" "importActual" "requireMock" "importMock" "createMockFromModule"))
(call_expression
  function: (member_expression) @loader
  arguments: (arguments . (string) @import)
  (#any-of? @loader "require.resolve" "import.meta.resolve"))
; These load files by a pattern, so what is called stands for a computed import.
(call_expression function: (member_expression) @import (#any-of? @import "import.meta.glob" "require.context"))

[(comment) (string_fragment) (regex_pattern)] @prose
