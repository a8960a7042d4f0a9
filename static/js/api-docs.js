const main = document.querySelector("main");

// With no validator, which would send the description to swagger.io.
SwaggerUIBundle({ domNode: main, url: main.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: -1 });
