//! The derive macro of groupshared. Use it through that crate, which documents it.

#![forbid(unsafe_code)]

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Error, Field, Fields, LitStr, Result};

#[proc_macro_derive(Data, attributes(hlsl))]
pub fn derive_data(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    expand(&input).unwrap_or_else(Error::into_compile_error).into()
}

/// Fields cross one at a time, so padding is never read and no `unsafe` is needed.
fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = &input.data else {
        return Err(Error::new(name.span(), "`Data` needs a struct with named fields"));
    };
    if !is_repr_c(input) {
        let why = "`Data` needs `#[repr(C)]`, or Rust may reorder the fields";
        return Err(Error::new(name.span(), why));
    }

    let (mut layouts, mut stores, mut loads) = (Vec::new(), Vec::new(), Vec::new());
    for field in &fields.named {
        let (ident, ty, hlsl_name) = (&field.ident, &field.ty, hlsl_name(field)?);
        let data = quote_spanned!(ty.span()=> <#ty as ::groupshared::Data>);
        let offset = quote!(::core::mem::offset_of!(Self, #ident));
        let range = quote!(#offset..#offset + ::core::mem::size_of::<#ty>());
        layouts.push(quote! {
            ::groupshared::__private::HostField {
                name: #hlsl_name,
                offset: #offset,
                layout: #data::LAYOUT,
            }
        });
        stores.push(quote!(#data::store(&self.#ident, &mut bytes[#range]);));
        loads.push(quote!(#ident: #data::load(&bytes[#range])));
    }

    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(syn::parse_quote!(::groupshared::Data));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let name_text = name.unraw().to_string();
    Ok(quote! {
        #[automatically_derived]
        impl #impl_generics ::groupshared::Data for #name #type_generics #where_clause {
            const LAYOUT: &'static ::groupshared::__private::HostLayout =
                &::groupshared::__private::HostLayout::Struct {
                    name: #name_text,
                    size: ::core::mem::size_of::<Self>(),
                    fields: &[#(#layouts),*],
                };

            #[inline]
            fn store(&self, bytes: &mut [u8]) {
                #(#stores)*
            }

            #[inline]
            fn load(bytes: &[u8]) -> Self {
                Self { #(#loads),* }
            }
        }
    })
}

fn is_repr_c(input: &DeriveInput) -> bool {
    (input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")))
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .flat_map(|list| list.tokens.clone())
        .any(|token| token.to_string() == "C")
}

/// The name in `#[hlsl(name = "...")]`, or else the field's own.
fn hlsl_name(field: &Field) -> Result<String> {
    let mut name = field.ident.as_ref().map(|ident| ident.unraw().to_string()).unwrap_or_default();
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("hlsl")) {
        attribute.parse_nested_meta(|option| {
            if !option.path.is_ident("name") {
                return Err(option.error("expected `name = \"...\"`"));
            }
            name = option.value()?.parse::<LitStr>()?.value();
            Ok(())
        })?;
    }
    Ok(name)
}
