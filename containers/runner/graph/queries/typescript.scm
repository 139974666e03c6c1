(function_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @class
(method_signature name: (_) @name) @method
(abstract_method_signature name: (_) @name) @method
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (_) @name) @field)
(type_alias_declaration value: (_) @field)
(enum_body [(property_identifier) (string)] @name @field)
(enum_assignment name: (_) @name) @field
(required_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name) @field
(optional_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name) @field
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (_) @name) @module
(module name: (_) @name) @module
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @variable))
(ambient_declaration (statement_block (_ (variable_declarator name: (identifier) @name) @variable)))
(ambient_declaration (_ body: (statement_block (_ (variable_declarator name: (identifier) @name) @variable))))

(import_require_clause source: (_) @import)
