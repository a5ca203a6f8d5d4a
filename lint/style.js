// Rules for oxlint. Its own cover an assignment in a condition or a return, but not one in an argument or an index.

/** Whether a change to a variable is a statement of its own, or a clause of a `for`. */
function standsAlone(node) {
  const { parent } = node
  return parent.type === 'ExpressionStatement' || (parent.type === 'ForStatement' && parent.test !== node)
}

const oneEffect = {
  create(context) {
    function checkAssignment(node) {
      if (!standsAlone(node))
        context.report({ node, message: 'Give this assignment a statement of its own.' })
    }
    return {
      AssignmentExpression: checkAssignment,
      UpdateExpression: checkAssignment,
      SequenceExpression(node) {
        context.report({ node, message: 'Write separate statements in place of the comma operator.' })
      },
    }
  },
}

export default { meta: { name: 'style' }, rules: { 'one-effect': oneEffect } }
