// The API's reference page.

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
SwaggerUIBundle({ ...JSON.parse(document.getElementById("swagger-settings").textContent), dom_id: "#swagger-ui" });
