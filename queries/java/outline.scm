(class_declaration name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(record_declaration name: (_) @name) @definition
(annotation_type_declaration name: (_) @name) @definition
(method_declaration name: (_) @name) @definition
(constructor_declaration name: (_) @name) @definition
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition

(import_declaration) @import
[(annotation) (marker_annotation)] @attribute
[(line_comment) (block_comment)] @comment
