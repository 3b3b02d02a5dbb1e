//! The reference interpreter and race checker of groupshared.
