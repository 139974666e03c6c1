(function_definition name: (_) @name (#match? @name "^test")) @test
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(module (expression_statement (assignment left: (identifier) @name) @variable))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @field)))

[(import_statement) (import_from_statement)] @import
(call
  function: [(identifier) @loader (attribute attribute: (_) @loader)]
  arguments: (argument_list . (_) @import)
  (#any-of? @loader "import_module" "__import__"))

[(comment) (string_content)] @prose
