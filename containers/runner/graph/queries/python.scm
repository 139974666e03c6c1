(function_definition name: (_) @name (#match? @name "^test")) @test
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)])) @type
(module [(expression_statement) (if_statement) (try_statement) (with_statement)] @variable)
(class_definition body: (block (expression_statement (assignment) @field)))

[(import_statement) (import_from_statement)] @import
(call
  function: [(identifier) @loader (attribute attribute: (_) @loader)]
  arguments: (argument_list . (_) @import)
  (#any-of? @loader "import_module" "__import__"))

[(comment) (string_content)] @prose
