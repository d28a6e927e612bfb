; inherits: c
(class_specifier name: (_) @name body: (_)) @definition
(namespace_definition name: (_) @name) @definition
(alias_declaration name: (_) @name) @definition
(field_declaration declarator: (function_declarator) @declarator) @definition
(field_declaration_list (declaration declarator: (function_declarator) @declarator) @definition)

(using_declaration) @import
(template_declaration parameters: (_) @attribute)
