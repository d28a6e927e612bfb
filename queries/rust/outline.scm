(function_item name: (_) @name) @definition
(function_signature_item name: (_) @name) @definition
(struct_item name: (_) @name) @definition
(enum_item name: (_) @name) @definition
(union_item name: (_) @name) @definition
(trait_item name: (_) @name) @definition
(type_item name: (_) @name) @definition
(associated_type name: (_) @name) @definition
(const_item name: (_) @name) @definition
(static_item name: (_) @name) @definition
(mod_item name: (_) @name) @definition
(macro_definition name: (_) @name) @definition

(impl_item trait: (_) @trait type: (_) @name) @implementation
(impl_item !trait type: (_) @name) @implementation

[(use_declaration) (extern_crate_declaration)] @import
(attribute_item) @attribute
[(line_comment) (block_comment)] @comment
