//! What the user has allowed, trusted and given keys for.

wire! {
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct PermissionsParams {
        /// Also lists what was allowed for this session.
        pub session_id: Option<String>,
        /// The ids of items to take back first.
        pub revoke: Option<Vec<String>>,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct TrustParams {
        /// Left out to only look.
        pub trusted: Option<bool>,
        /// From the answer that the user was shown. Trust is refused if the files have changed since.
        pub fingerprint: Option<String>,
    }

    pub struct Trust {
        pub trusted: bool,
        pub message: String,
        /// The files that trust covers, and what they hold.
        pub detail: String,
        pub fingerprint: String,
    }

    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct KeysParams {
        /// The id of an item. Left out to only list them.
        pub id: Option<String>,
        /// The key to store for it. An empty one removes the stored key.
        pub key: Option<String>,
    }

    /// A list for a picker.
    pub struct Items {
        pub items: Vec<Item>,
        pub message: String,
    }

    pub struct Item {
        pub id: String,
        pub label: String,
        pub detail: String,
    }
}
