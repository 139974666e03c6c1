; What the TypeScript grammar has another name for.
(field_definition property: (_) @name) @field
