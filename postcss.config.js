/**
 * Gives every rule of the kit one specificity, that of three element names. A host's reset is weaker than that
 * and any host class is stronger, whichever loads first. Among the kit's own rules, the later one wins.
 */
const evenSpecificity = {
  postcssPlugin: 'even-specificity',
  Once(root) {
    root.walkRules(/\.tl-/, (rule) => {
      if (!/[\\/]src[\\/]/.test(rule.source?.input.file ?? '') || rule.selector.includes(':not(tl tl tl)'))
        return
      rule.selectors = rule.selectors.map((selector) =>
        selector.replace(/^(.*?)(::[\w-]+)?$/s, ':where($1):not(tl tl tl)$2'),
      )
    })
  },
}

export default { plugins: [evenSpecificity] }
