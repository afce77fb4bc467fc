<root main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="plans := 0; checks := 0; tries := 0; pause := 3"/>
      <SetBlackboard output_key="note" value="${plans}"/>
      <PipelineSequence>
        <RateController hz="0.5"><Script code="plans += 1"/></RateController>
        <SpeedController min_rate="0.5"><Script code="checks += 1"/></SpeedController>
        <RecoveryNode number_of_retries="5">
          <ScriptCondition code="tries += 1; tries == 4"/>
          <RoundRobin>
            <Parallel threshold="1"><SubTree ID="Rest" seconds="pause"/></Parallel>
            <Spin spin_dist="1" time_allowance="20"/>
          </RoundRobin>
        </RecoveryNode>
      </PipelineSequence>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Rest">
    <Wait wait_duration="{seconds}"/>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Rest"><input_port name="seconds"/><input_port name="why" default="tired"/></SubTree>
  </TreeNodesModel>
</root>
