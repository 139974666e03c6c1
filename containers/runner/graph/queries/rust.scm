(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(trait_item name: (_) @name) @type
(field_declaration name: (_) @name) @field
(enum_variant name: (_) @name) @field
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(impl_item type: (_) @names) @impl
(mod_item name: (_) @name body: (_)) @module

(mod_item !body) @import
(use_declaration argument: (_) @import)
(extern_crate_declaration name: (_) @import)
[(scoped_identifier) (scoped_type_identifier)] @import
(macro_invocation (token_tree) @import)
(macro_rule right: (token_tree) @import)
(attribute arguments: (token_tree) @import)

[(line_comment) (block_comment) (string_literal) (raw_string_literal)] @prose
