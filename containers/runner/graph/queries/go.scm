(function_declaration name: (_) @name (#match? @name "^(Test|Example|Fuzz)($|[^a-z])")) @test
(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @method
(method_elem name: (_) @name) @method
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @name) @field)))
(source_file (const_declaration (const_spec (identifier) @name) @variable))
(source_file (var_declaration (var_spec name: (_) @name) @variable))
(source_file (var_declaration (var_spec_list (var_spec name: (_) @name) @variable)))

(import_spec path: (_) @import)

[(comment) (interpreted_string_literal) (raw_string_literal)] @prose
