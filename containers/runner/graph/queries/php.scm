(method_declaration name: (_) @name (#match? @name "^test")) @test
(method_declaration name: (_) @name) @method
(function_definition name: (_) @name) @function
(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(const_element . (name) @name) @variable
(property_element name: (variable_name (name) @name)) @field
(property_promotion_parameter name: [(variable_name (name) @name) (by_ref (variable_name (name) @name))]) @field
(enum_case name: (_) @name) @field
(function_call_expression
  function: (_) @definer
  arguments: (arguments . (argument [(string . (string_content) .) (encapsed_string . (string_content) .)] @name .))
  (#any-of? @definer "define" "\\define")) @variable

(namespace_use_clause) @import
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import

; A class in the file's own namespace is used with no `use` line.
(base_clause (_) @import)
(class_interface_clause (_) @import)
(use_declaration [(name) (qualified_name)] @import)
(attribute . [(name) (qualified_name)] @import)
(binary_expression operator: "instanceof" right: [(name) (qualified_name)] @import)
(scoped_property_access_expression scope: [(name) (qualified_name)] @import)
(named_type (_) @import)
(object_creation_expression . [(name) (qualified_name)] @import)
(scoped_call_expression scope: [(name) (qualified_name)] @import)
(class_constant_access_expression . [(name) (qualified_name)] @import)

[(comment) (string_content) (text)] @prose
