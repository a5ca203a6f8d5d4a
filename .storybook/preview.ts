import '../src/styles.css'

document.body.style.fontFamily = 'system-ui, sans-serif'
